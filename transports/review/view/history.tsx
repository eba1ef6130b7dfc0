// One sitting of past changes, with the buttons that take them back.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Failure, Past, Request } from "../protocol.ts";
import { Problem, useFailure, useReview } from "./context.tsx";
import { countToName, Files, Paths } from "./files.tsx";
import { dayAndTime } from "./words.ts";

type Undo = Request<"undo">;

export function Sitting({ changes, opened }: { changes: Past[]; opened?: string | undefined }): VNode {
  const { ask, canUndo, isBusy, words } = useReview();
  const { client, sitting } = changes[0]!;
  /** The changes that the owner is asked about. Any that come later stay. */
  const [asked, setAsked] = useState<string[]>();
  const [failure, attempt] = useFailure();
  const [refusal, undo] = useUndo();
  const toggle = async (): Promise<void> =>
    setAsked(asked ? undefined : (await ask("sitting", { id: sitting.id })).changes);
  return (
    <section class="card sitting">
      <header>
        <span class="heading">
          <h3>{client || words.someone}</h3>
          <small>
            {dayAndTime(sitting.start, words)}
            {sitting.end !== sitting.start && `–${sitting.end.slice(11)}`} · {words.changes(sitting.count)}
          </small>
        </span>
        {asked && (
          <button
            class="danger"
            disabled={isBusy}
            onClick={() => (setAsked(undefined), undo({ changes: asked }))}
          >
            {words.confirmUndoAll(asked.length)}
          </button>
        )}
        {canUndo && sitting.canUndo && (
          <button class="quiet" disabled={isBusy} onClick={() => attempt(toggle)}>
            {asked ? words.cancel : `${words.undoAll}…`}
          </button>
        )}
      </header>
      <Problem failure={failure} />
      {refusal}
      {changes.map((change) => (
        <Change key={change.id} change={change} startsOpen={change.id === opened} />
      ))}
    </section>
  );
}

function Change({ change, startsOpen }: { change: Past; startsOpen: boolean }): VNode {
  const { canUndo, isBusy, words } = useReview();
  const { id, first, count, state, time, tool, isUndo } = change;
  const [isOpen, setOpen] = useState(startsOpen);
  const [paths, setPaths] = useState<string[]>([]);
  const [round, setRound] = useState(0);
  const [refusal, undo] = useUndo(() => (setPaths([]), setRound((old) => old + 1)));
  const mayUndo = canUndo && state !== "undone";
  return (
    <details
      class={`change ${state ?? ""}`}
      open={isOpen}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <time>{time.slice(11)}</time>
        {isUndo ? (
          <span class="tag">↶ {words.undo(0)}</span>
        ) : (
          first && <span class={`tag ${first.action}`}>{words.actions[first.action]}</span>
        )}
        <span class="what">
          {first && <Paths file={first} />} {count > 1 && <small>{words.others(count - 1)}</small>}
        </span>
        {state && <span class="tag">{words.states[state]}</span>}
      </summary>
      {isOpen && (
        <>
          <Files
            key={`${round} ${state}`}
            target={{ id }}
            count={count}
            selection={mayUndo && count > 1 ? { paths, set: setPaths } : undefined}
          />
          {refusal}
          <div class="actions">
            <small>
              {tool} · {id}
            </small>
            {mayUndo && (
              <button
                disabled={isBusy}
                onClick={() => undo({ changes: [id], notes: paths.length > 0 ? paths : undefined })}
              >
                {words.undo(countToName(paths, count))}
              </button>
            )}
          </div>
        </>
      )}
    </details>
  );
}

/** Gives what to show if an undo was refused, and the way to start one. */
function useUndo(onDone?: () => void): [VNode, (request: Undo) => void] {
  const { ask, write, words } = useReview();
  const [failure, attempt] = useFailure();
  const [last, setLast] = useState<Undo>();
  const undo = (request: Undo): void => {
    setLast(request);
    attempt(() => write(() => ask("undo", request), words.done.undo).then(onDone));
  };
  return [<Refusal failure={failure} undoRest={() => undo({ ...last!, skipConflicts: true })} />, undo];
}

function reveal(box: HTMLElement | null): void {
  box?.scrollIntoView({ block: "nearest" });
}

function Refusal({ failure, undoRest }: { failure: Failure | undefined; undoRest: () => void }): VNode {
  const { isBusy, words } = useReview();
  const { conflicts = [], total = 0, rest = 0 } = failure ?? {};
  if (conflicts.length === 0) return <Problem failure={failure} />;
  return (
    <div class="notice bad" role="alert" ref={reveal}>
      <b>{words.blocked}</b>
      <ul>
        {conflicts.map(({ path, cause, reason, change }) => (
          <li>
            <Paths file={{ path }} />{" "}
            {words.causes ? `${words.causes[cause]}${change ? `（${change}）` : ""}` : reason}
          </li>
        ))}
        {total > conflicts.length && <li>{words.others(total - conflicts.length)}</li>}
      </ul>
      {rest > 0 && (
        <button disabled={isBusy} onClick={undoRest}>
          {words.undoRest(rest)}
        </button>
      )}
    </div>
  );
}
