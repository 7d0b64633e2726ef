import { SingleBar } from "cli-progress";
import type { Progress } from "../core/context.ts";
import { duration } from "./text.ts";

/** A bar on stderr for each stage, with the time left. In a log file, a line every ten seconds. */
export class ProgressBars {
  #stage?: string;
  #bar?: SingleBar;

  readonly update = ({ stage, fraction }: Progress): void => {
    if (stage !== this.#stage) {
      this.stop();
      this.#stage = stage;
      const format = `${stage.padEnd(18)} {bar} {percentage}%  {duration_formatted}, {eta_formatted} left`;
      this.#bar = new SingleBar({
        format,
        formatTime: duration,
        barsize: 30,
        etaBuffer: 40,
        noTTYOutput: true,
        notTTYSchedule: 10_000,
        linewrap: true,
        barCompleteChar: "█",
        barIncompleteChar: "░",
      });
      this.#bar.start(1000, 0);
    }
    this.#bar!.update(1000 * fraction);
  };

  stop(): void {
    this.#bar?.stop();
    this.#bar = this.#stage = undefined;
  }
}
