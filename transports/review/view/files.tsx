// The files of one change, each with its diff.
import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Answer, FileRow, ShownFile, Target } from "../protocol.ts";
import { Problem, Text, useFailure, useReview } from "./context.tsx";
import { rowsOf } from "./word-diff.ts";

const SEARCH_FROM_FILES = 20;
const SCRIPT_SHOWN_LENGTH = 100_000;

/** The number of files that a button names. A search hides some, so a long change always gives its number. */
export function countToName(selected: readonly string[], count: number): number {
  return selected.length || (count > SEARCH_FROM_FILES ? count : 0);
}

interface Props {
  readonly target: Target;
  /** Absent where files cannot be chosen one by one. */
  readonly selection?: { readonly paths: readonly string[]; set(paths: string[]): void } | undefined;
}

export function Files(props: Props & { count: number; onLoad?: (answer: Answer<"files">) => void }): VNode {
  const { words } = useReview();
  const [search, setSearch] = useState("");
  const [repairs, setRepairs] = useState(0);
  const [showsRepairs, setShowsRepairs] = useState(false);
  const onLoad = (answer: Answer<"files">): void => {
    setRepairs(answer.repairs);
    props.onLoad?.(answer);
  };
  return (
    <>
      {props.count > SEARCH_FROM_FILES && (
        <input
          type="search"
          class="find"
          placeholder={words.search}
          aria-label={words.search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      )}
      <FileList {...props} search={search} ofRepairs={false} onLoad={onLoad} />
      {repairs > 0 && (
        <details class="repairs" onToggle={(event) => setShowsRepairs(event.currentTarget.open)}>
          <summary>{words.repairs(repairs)}</summary>
          {showsRepairs && <FileList target={props.target} search={search} ofRepairs />}
        </details>
      )}
    </>
  );
}

function FileList(
  props: Props & { search: string; ofRepairs: boolean; onLoad?: (answer: Answer<"files">) => void },
): VNode {
  const { target, selection, search, ofRepairs, onLoad } = props;
  const { ask, words } = useReview();
  const [shown, setShown] = useState<Pick<Answer<"files">, "files" | "total">>();
  const [failure, attempt] = useFailure();
  const latest = useRef(0);
  const load = (earlier: ShownFile[]): void =>
    attempt(async () => {
      const turn = ++latest.current;
      const answer = await ask("files", { ...target, search, ofRepairs, offset: earlier.length });
      if (turn !== latest.current) return;
      setShown({ total: answer.total, files: [...earlier, ...answer.files] });
      onLoad?.(answer);
    });
  useEffect(() => {
    const timer = setTimeout(() => load([]), shown ? 200 : 0);
    return () => clearTimeout(timer);
  }, [search]);
  return (
    <div class="files" aria-busy={!shown && !failure}>
      {shown?.files.map((file) => (
        <File key={file.index} file={file} target={target} selection={selection} />
      ))}
      {shown?.total === 0 && search && <p class="notice">{words.files(0)}</p>}
      {shown && shown.files.length < shown.total && (
        <button class="more" onClick={() => load(shown.files)}>
          {words.moreFiles(shown.total - shown.files.length)}
        </button>
      )}
      <Problem failure={failure} />
    </div>
  );
}

function File({ file, target, selection }: Props & { file: ShownFile }): VNode {
  const { ask, open, uri, words } = useReview();
  const [{ diff = "", rest }, setDiff] = useState<Answer<"diff">>(file);
  const [failure, attempt] = useFailure();
  const { path, to, action, index, undone } = file;
  const isPending = target.revision !== undefined;
  const exists = isPending
    ? !["create", "mkdir"].includes(action)
    : ["create", "replace", "move"].includes(action);
  const link = `${uri}&file=${encodeURIComponent(isPending || undone ? path : (to ?? path))}`;
  const isSelected = !!selection?.paths.includes(path);
  const showRest = async (): Promise<void> => {
    const next = await ask("diff", { ...target, index, offset: rest! });
    setDiff({ diff: diff + (next.diff ?? ""), rest: next.rest });
  };
  // Code must not hide below the fold.
  useEffect(() => {
    if (file.script && rest !== undefined && rest < SCRIPT_SHOWN_LENGTH) attempt(showRest);
  }, [rest]);
  return (
    <section class="file">
      <header>
        {selection && !undone && (
          <input
            type="checkbox"
            aria-label={words.select(path)}
            checked={isSelected}
            onChange={() =>
              selection.set(
                isSelected ? selection.paths.filter((each) => each !== path) : [...selection.paths, path],
              )
            }
          />
        )}
        <span class={`tag ${action}`}>{(isPending ? words.plans : words.actions)[action]}</span>
        <Paths file={file} />
        {undone && <span class="tag">{words.states.undone}</span>}
        {exists && (
          <a
            class="open"
            href={link}
            title={words.open}
            aria-label={`${words.open}: ${path}`}
            onClick={open && ((event) => (event.preventDefault(), open(link)))}
          >
            Obsidian ↗
          </a>
        )}
      </header>
      {file.conflict && <p class="notice bad">{words.cannotApprove(file.conflict)}</p>}
      {file.script && <p class="notice warn">{words.script(file.script)}</p>}
      {file.unavailable && <p class="notice">{file.unavailable}</p>}
      {diff && <Diff hunks={diff} />}
      {rest !== undefined && (
        <button class="more" onClick={() => attempt(showRest)}>
          {words.restOfDiff}
        </button>
      )}
      <Problem failure={failure} />
    </section>
  );
}

export function Paths({ file: { path, to } }: { file: Pick<FileRow, "path" | "to"> }): VNode {
  const named = (each: string): VNode => {
    const start = each.lastIndexOf("/") + 1;
    return (
      <bdi>
        <span class="folder">
          <Text value={each.slice(0, start)} />
        </span>
        <Text value={each.slice(start).replace(/\.md$/, "")} />
      </bdi>
    );
  };
  return (
    <span class="path">
      {named(path)}
      {to !== undefined && <> → {named(to)}</>}
    </span>
  );
}

function Diff({ hunks }: { hunks: string }): VNode {
  const { words } = useReview();
  const rows = useMemo(() => rowsOf(hunks), [hunks]);
  return (
    // Without a language, a browser may draw kanji in their Chinese forms.
    <div class="diff" lang={/[ぁ-ヿ]/.test(hunks) ? "ja" : undefined}>
      {rows.map(({ kind, pieces }) => (
        <div class={kind}>
          {kind === "gap"
            ? words.line(pieces[0]!.text)
            : pieces.map((piece) => {
                const Tag = ({ same: "span", removed: "del", added: "ins" } as const)[piece.kind];
                return (
                  <Tag>
                    <Text value={piece.text} />
                  </Tag>
                );
              })}
        </div>
      ))}
    </div>
  );
}
