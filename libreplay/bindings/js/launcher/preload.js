// `replay blame` has Node load this before the game.

import { watchMath } from "../serving/math_watch.js";
import { mathSettings } from "./math_settings.js";

const settings = mathSettings();
if (settings) watchMath(settings);
