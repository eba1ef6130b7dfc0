export { localDate, localDateTime, parseDateArgument } from "./dates.ts";
export { type NoteName, noteFilename, parseNoteName } from "./naming.ts";
