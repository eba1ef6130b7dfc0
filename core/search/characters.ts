/** Units that are whole characters wherever they stand: Latin, kana and common ideographs. */
const SIMPLE = /^[\n -\u02ff\u3001\u3002\u3041-\u3096\u30a1-\u30ff\u4e00-\u9fff]*$/;
const FLAG_HALF = /[\u{1f1e6}-\u{1f1ff}]/u;
/** Longer than any real character; flags pair up from the start of their run, and need more. */
const LOOKBACK = { character: 32, flags: 2048 };

/** Made on first use, which is slow. It keeps nothing between calls. */
let segmenter: Intl.Segmenter | undefined;

/** The start of the character, as a reader sees it, that holds `offset`. */
export function characterStart(text: string, offset: number): number {
  if (offset >= text.length || SIMPLE.test(text.slice(Math.max(offset - 1, 0), offset + 1))) return offset;
  const isFlag = FLAG_HALF.test(text.slice(Math.max(offset - 1, 0), offset + 2));
  let from = Math.max(offset - (isFlag ? LOOKBACK.flags : LOOKBACK.character), 0);
  if (from > 0 && text.codePointAt(from - 1)! > 0xffff) from--;
  return (
    from +
    (segmenter ??= new Intl.Segmenter()).segment(text.slice(from, offset + 2)).containing(offset - from)!
      .index
  );
}
