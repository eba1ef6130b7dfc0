// A script of its own, since it takes longer to load than most guests take to run.
import moment from "moment/min/moment-with-locales.js";

Object.assign(globalThis, { loadedMoment: moment });
