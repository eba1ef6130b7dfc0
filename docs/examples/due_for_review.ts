import { defineTool, page, type VaultFile, type VaultIndex, z } from "mynote-mcp";

/** The notes that have a `review` property, with its value. */
class ReviewDates implements VaultIndex {
  readonly dates = new Map<string, string>();

  set(file: VaultFile): void {
    const date = file.kind === "note" ? file.properties.review : undefined;
    if (typeof date === "string") this.dates.set(file.path, date);
    else this.dates.delete(file.path);
  }

  delete(path: string): void {
    this.dates.delete(path);
  }
}

export default defineTool({
  name: "due_for_review",
  description: "List the notes whose review date has come.",
  effect: "read",
  input: { by: z.iso.date(), offset: z.int().min(0).optional() },
  async run({ by, offset }, { vault }) {
    const { dates } = await vault.index(ReviewDates);
    const due = [...dates].filter(([, date]) => date <= by).sort(([a], [b]) => a.localeCompare(b));
    return page(due, { offset }, ([path, review]) => ({ path, review }));
  },
});
