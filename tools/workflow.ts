import { defineActions } from "./_actions.ts";
import { workflowRules } from "./_suggestions.ts";

export default defineActions({
  name: "workflow",
  summary: "Ask what to do next, given what you last read, searched for or failed to edit.",
  input: {},
  hints: workflowRules,
  actions: {
    suggest: {
      effect: "read",
      takes: "",
      says: "Suggested next steps",
      run: async (_, { memory: { note, query, drafts } }) => ({
        lastNote: note,
        lastQuery: query,
        drafts: drafts.length > 0 ? drafts.map(({ id, path }) => ({ draft: id, path })) : undefined,
      }),
    },
  },
});
