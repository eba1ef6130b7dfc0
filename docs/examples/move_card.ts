import { defineTool, MynoteError, z } from "mynote-mcp";

export default defineTool({
  name: "move_card",
  description: "Move a card to a lane of another board. Both boards change, or neither does.",
  effect: "write",
  input: {
    card: z.string(),
    from: z.string(),
    to: z.string(),
    lane: z.string(),
    dryRun: z.boolean().optional(),
  },
  run: ({ card, from, to, lane, dryRun }, { vault, call }) =>
    vault.change(
      async (tx) => {
        const line = `- [ ] ${card}`;
        await tx.update(from, ({ text }) => {
          const lines = text.split(/(?<=\n)/);
          const index = lines.findIndex((each) => each.trimEnd() === line);
          if (index < 0) throw new MynoteError("TEXT_NOT_FOUND", `${from} has no such card.`);
          return lines.toSpliced(index, 1).join("");
        });
        await call("edit_section", { note: to, heading: lane, mode: "append", content: line });
      },
      { dryRun },
    ),
});
