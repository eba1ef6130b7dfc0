// `approve` and `reject`.
import type { Approvals, Decided } from "../core/approval/approvals.ts";
import { unlessEmpty } from "../core/base/collections.ts";
import { counted } from "../core/base/text.ts";
import type { Invocation } from "./_commands.ts";
import { answer } from "./_one-shot.ts";
import { firstOf, paint, plain } from "./_terminal.ts";

const MAX_LISTED = 20;

interface Reply extends Decided {
  readonly pending: string;
  /** The files that still wait. */
  readonly waiting?: readonly string[];
}

export function approve(invocation: Invocation): Promise<number> {
  return decide(invocation, (approvals, id, paths) => {
    const { shown, revision = "" } = approvals.find(id) ?? {};
    return approvals.approve(id, { revision: shown ?? revision, paths });
  });
}

export function reject(invocation: Invocation): Promise<number> {
  return decide(invocation, (approvals, id, paths) =>
    approvals.reject(id, { paths, reason: invocation.flags.reason }),
  );
}

function decide(
  invocation: Invocation,
  act: (approvals: Approvals, id: string, paths: string[] | undefined) => Promise<Decided>,
): Promise<number> {
  const [id = "", ...files] = invocation.operands;
  return answer(
    invocation,
    async (_ask, session): Promise<Reply> => {
      const approvals = await session.approvals();
      const paths = files.map((path) => path.normalize("NFC"));
      const decision = await act(approvals, id, unlessEmpty(paths));
      const { pending, revision, paths: waiting } = approvals.find(id)!;
      return { pending, ...decision, ...(revision && { waiting }) };
    },
    describe,
  );
}

function describe({ pending, verdict, paths, change, waiting }: Reply): string[] {
  return [
    `${verdict === "approved" ? "Saved" : "Rejected"} ${paint("yellow", pending)}:`,
    ...firstOf(paths, MAX_LISTED, "file").map(plain),
    ...(change ? [`To take it back, run \`mynote-mcp undo ${change}\`.`] : []),
    ...(waiting
      ? [
          `More of it waits, in ${counted(waiting.length, "file")}. \`mynote-mcp show ${pending}\` shows that.`,
        ]
      : []),
  ];
}
