// A change that waits for the owner.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Answer, Decision, Waiting } from "../protocol.ts";
import { Problem, useFailure, useReview } from "./context.tsx";
import { countToName, Files } from "./files.tsx";
import { approvalKey } from "./hosts.ts";
import { dayAndTime } from "./words.ts";

export function Pending({ latest, startsOpen }: { latest: Waiting; startsOpen: boolean }): VNode {
  const { words } = useReview();
  const [isOpen, setOpen] = useState(startsOpen);
  // What the owner is reading stays put when the agent adds to the change.
  const [held, setHeld] = useState<Waiting>();
  const [round, setRound] = useState(0);
  if (isOpen && !held) setHeld(latest);
  const shown = held ?? latest;
  const renew = (): void => {
    setHeld(undefined);
    setRound(round + 1);
  };
  return (
    <details class="card pending" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span class="heading">
          <b>{words.wants(shown.client || words.someone, shown.count)}</b>
          <small>
            {dayAndTime(shown.time, words)} · {shown.tool} · {shown.id}
          </small>
        </span>
        {shown.reasons.map((reason) => (
          <span class={`tag ${reason === "script" ? "bad" : "warn"}`}>{words.reasons[reason]}</span>
        ))}
      </summary>
      {shown.revision !== latest.revision && (
        <p class="notice warn">
          {words.joined} <button onClick={renew}>{words.showJoined}</button>
        </p>
      )}
      {held && <Choice key={`${round} ${held.revision}`} shown={held} renew={renew} />}
    </details>
  );
}

function Choice({ shown, renew }: { shown: Waiting; renew: () => void }): VNode {
  const { ask, isBusy, isCard, words, write } = useReview();
  const { id, revision, count, isWhole } = shown;
  const [paths, setPaths] = useState<string[]>([]);
  const [files, setFiles] = useState<Answer<"files">>();
  /** The decision whose form is open. */
  const [asking, setAsking] = useState<Decision["verdict"]>();
  const [failure, attempt] = useFailure();
  const needsKey = isCard && !approvalKey();

  const decide = (verdict: Decision["verdict"], reason?: string): void =>
    attempt(async () => {
      const decision = { verdict, id, revision, paths: paths.length > 0 ? paths : undefined, reason };
      await write(() => ask("decide", decision), words.done[verdict]).catch((error) => {
        if (!error.needsKey) throw error;
        approvalKey("");
        setAsking(verdict);
        throw { ...error, message: words.keyWrong };
      });
      renew();
    });
  // A chat's frame may not submit a form, so the button and the Enter key do it by hand.
  const confirm = ({ currentTarget }: Event): void => {
    const field = (name: string): string =>
      (currentTarget as Element)
        .closest(".actions")!
        .querySelector<HTMLInputElement>(`[name=${name}]`)
        ?.value.trim() ?? "";
    if (needsKey && !approvalKey(field("key"))) return;
    if (!isBusy) decide(asking!, field("reason") || undefined);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Enter" && !event.isComposing) confirm(event);
    if (event.key === "Escape" && !event.isComposing) setAsking(undefined);
  };
  const fieldFor = (name: "key" | "reason"): object => {
    return { name, ref: focus, placeholder: words[name], "aria-label": words[name], onKeyDown };
  };

  return (
    <>
      <Files
        target={{ id, revision }}
        count={count}
        selection={count > 1 && !isWhole ? { paths, set: setPaths } : undefined}
        onLoad={setFiles}
      />
      <Problem failure={failure} />
      {asking ? (
        <div class="actions" key="form">
          {needsKey && <p>{words.keyNeeded}</p>}
          {needsKey && <input type="password" {...fieldFor("key")} />}
          {asking === "reject" && <input {...fieldFor("reason")} />}
          <button onClick={() => setAsking(undefined)}>{words.cancel}</button>
          <button class={asking === "reject" ? "danger" : "primary"} disabled={isBusy} onClick={confirm}>
            {words[asking](countToName(paths, count))}
          </button>
        </div>
      ) : (
        <div class="actions">
          <button disabled={isBusy} onClick={() => setAsking("reject")}>
            {words.reject(countToName(paths, count))}…
          </button>
          <button
            class="primary"
            disabled={isBusy || !files || (files.conflicts > 0 && paths.length === 0)}
            onClick={() => (needsKey ? setAsking("approve") : decide("approve"))}
          >
            {words.approve(countToName(paths, count))}
          </button>
        </div>
      )}
    </>
  );
}

function focus(input: HTMLInputElement | null): void {
  if (input && !input.parentElement?.contains(document.activeElement)) input.focus();
}
