import type { Checkpoint } from "../vault/runner.ts";

const load = (): Promise<typeof import("./hold.ts")> => import("./hold.ts");

/** What an agent's plans must pass before they are saved. */
export const CHECKPOINT: Checkpoint = {
  waitingSteps: async (...args) => (await load()).waitingSteps(...args),
  hold: async (...args) => (await load()).hold(...args),
};
