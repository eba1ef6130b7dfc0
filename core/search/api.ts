export { compileRegex, guardRegex, guardRegexOver } from "./regex.ts";
