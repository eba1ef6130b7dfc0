// What templates expect of Obsidian's window, beyond plain JavaScript.
import moment from "moment/min/moment-with-locales.js";
import { app, Notice } from "./app.ts";
import { ask, job, only, pass, refuse } from "./host.ts";
import { requireFrom } from "./modules.ts";

export function installGlobals(): void {
  moment.locale(job.locale);
  moment.updateLocale(job.locale, { week: { dow: job.firstWeekday } });
  const RealDate = Date;
  const now = (): number => RealDate.now() + job.clockShiftMs;
  // Nothing is gained by waiting, so a timer is only a turn in the queue.
  const setTimeout = (callback: () => unknown): void =>
    void Promise.resolve()
      .then(callback)
      .catch((error: Error) => pass.problems.add(`A timer failed: ${error.message}`));
  Object.assign(globalThis, {
    window: globalThis,
    app,
    moment,
    Notice,
    setTimeout,
    sleep: async () => {},
    console: new Proxy({}, { get: () => () => {} }),
    require: requireFrom(""),
    fetch: async () => refuse("The web"),
    request: async () => refuse("The web"),
    requestUrl: async () => refuse("The web"),
    navigator: only("navigator", { language: job.locale }),
    Date: new Proxy(RealDate, {
      construct: (type, args, subclass) => Reflect.construct(type, args.length ? args : [now()], subclass),
      get: (type, key) => (key === "now" ? now : Reflect.get(type, key)),
    }),
    Intl: only("Intl", {
      DateTimeFormat: function (...options: unknown[]) {
        const format = (date: Date | number = now()): string => ask("localise", "format", +date, ...options);
        return only("Intl.DateTimeFormat", { format });
      },
    }),
  });

  // QuickJS has these, but ignores the language.
  const localised = (kind: "date" | "time" | "both" | "number") =>
    function (this: Date | number, ...options: unknown[]): string {
      return ask("localise", kind, +this, ...options);
    };
  extend(RealDate.prototype, {
    toLocaleDateString: localised("date"),
    toLocaleTimeString: localised("time"),
    toLocaleString: localised("both"),
  });
  extend(Number.prototype, { toLocaleString: localised("number") });

  // Obsidian adds these.
  extend(String.prototype, { contains: Reflect.get(String.prototype, "includes") });
  extend(Array.prototype, {
    contains: Reflect.get(Array.prototype, "includes"),
    first(this: unknown[]) {
      return this[0];
    },
    last(this: unknown[]) {
      return this.at(-1);
    },
    unique(this: unknown[]) {
      return [...new Set(this)];
    },
  });
}

function extend(prototype: object, methods: object): void {
  for (const [name, value] of Object.entries(methods)) {
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}
