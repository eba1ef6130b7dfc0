import { defineTool, z } from "mynote-mcp";

export default defineTool({
  name: "word_count",
  description: "Count the words in a note, in any language.",
  effect: "read",
  input: { note: z.string().describe("Path, name or alias") },
  async run({ note }, { vault }) {
    const { path, body } = await vault.read(note);
    const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(body);
    return { path, words: [...segments].filter((segment) => segment.isWordLike).length };
  },
});
