import { MynoteError } from "../../base/errors.ts";
import { fittingEnd, jsonBytes } from "../../base/json.ts";
import { pageBytes, type Rest, restFrom } from "../../base/page.ts";
import { Decoder } from "../../media/decoder.ts";
import { download, INTERNET, type Network } from "./download.ts";

/** It holds nothing but a thread, which ends when it is idle. */
const converter = new Decoder(10_000);

export interface WebRequest {
  readonly url: string;
  /** In characters of the Markdown, as is `limit`. */
  readonly offset?: number;
  readonly limit?: number;
}

export interface WebPage extends Rest {
  /** Where the redirects ended. */
  url: string;
  title?: string;
  content: string;
  /** The characters in the whole content. */
  total: number;
}

export async function fetchPage(
  request: WebRequest,
  signal: AbortSignal,
  network: Network = INTERNET,
): Promise<WebPage> {
  const { url, type, charset, bytes } = await download(request.url, signal, network);
  const { title, markdown } = await converter
    .run("webPage", bytes, { url: url.href, type, charset })
    .catch((error: MynoteError) => {
      throw error.details.mayPass
        ? new MynoteError("TIMEOUT", "The page is too intricate to convert.")
        : error;
    });

  const { offset = 0, limit = Infinity } = request;
  const total = markdown.length;
  if (offset > total) throw new MynoteError("INVALID_ARGUMENT", `The page has only ${total} characters.`);
  const head = { url: url.href, title };
  const end = pageEnd(markdown, offset, limit, pageBytes() - jsonBytes(head));
  return { ...head, content: markdown.slice(offset, end), total, ...restFrom(end, total) };
}

/** Never inside a character, and after a line when the reply's size is what ends the page. */
function pageEnd(text: string, start: number, limit: number, maxBytes: number): number {
  const last = Math.min(start + limit, text.length);
  const wanted = last > start && text.codePointAt(last - 1)! > 0xffff ? last + 1 : last;
  // The quotes are counted with the rest of the reply.
  const end = fittingEnd(text, { start, end: wanted }, maxBytes + 2);
  const lineStart = text.lastIndexOf("\n", end - 1) + 1;
  return end < wanted && lineStart > (start + end) / 2 ? lineStart : end;
}
