import { addon, type Native } from "./addon.ts";
import { refuse } from "./errors.ts";
import { availableCores } from "./machine.ts";

export interface Progress {
  stage: string;
  /** The share of the stage that is done, from 0 to 1. */
  fraction: number;
}

/** What every stage accepts. */
export interface Options {
  /** The most threads to use. The default is all cores, or those of a Slurm job. Results never depend on it. */
  threads?: number;
  /** Stops the work; the call then rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** Keeps results under a key that names everything they depend on. */
export interface Cache {
  /** Whether `get` hands out the values themselves, at no cost. */
  readonly isInMemory?: boolean;
  has(kind: string, key: string): Promise<boolean>;
  get<T extends object>(kind: string, key: string): Promise<T | undefined>;
  put(kind: string, key: string, value: object): Promise<void>;
}

const noCache: Cache = { has: async () => false, get: async () => undefined, put: async () => {} };

export class MemoryCache implements Cache {
  readonly isInMemory = true;
  readonly #values = new Map<string, object>();

  async has(kind: string, key: string): Promise<boolean> {
    return this.#values.has(`${kind}/${key}`);
  }

  async get<T extends object>(kind: string, key: string): Promise<T | undefined> {
    return this.#values.get(`${kind}/${key}`) as T | undefined;
  }

  async put(kind: string, key: string, value: object): Promise<void> {
    this.#values.set(`${kind}/${key}`, value);
  }
}

/** What a stage works with. */
export class Context {
  readonly threads: number;
  readonly signal: AbortSignal;
  readonly cache: Cache;
  #workers?: Native.Workers;
  readonly #onProgress: Options["onProgress"];
  readonly #stop = new AbortController();
  readonly #tasks = new Set<Promise<unknown>>();

  constructor({ threads = availableCores(), signal, onProgress }: Options, cache: Cache = noCache) {
    if (!Number.isInteger(threads) || threads < 1 || threads > 1024)
      refuse("threads", "give a whole number from 1 to 1024");
    this.threads = threads;
    this.signal = AbortSignal.any([this.#stop.signal, ...(signal ? [signal] : [])]);
    this.signal.addEventListener("abort", () => this.#workers?.cancel());
    this.cache = cache;
    this.#onProgress = onProgress;
  }

  /** The threads start with the first work. */
  get workers(): Native.Workers {
    this.signal.throwIfAborted();
    return (this.#workers ??= new addon.Workers(this.threads));
  }

  /** Runs `work`. If it fails, everything it started has stopped before the promise rejects. */
  async run<T>(work: (context: Context) => Promise<T>): Promise<T> {
    try {
      this.signal.throwIfAborted();
      return await work(this);
    } catch (error) {
      this.#stop.abort(error);
      await Promise.allSettled(this.#tasks);
      throw this.signal.reason;
    } finally {
      this.#workers?.close();
    }
  }

  async remember<T extends object>(kind: string, key: string, compute: () => Promise<T>): Promise<T> {
    const known = await this.cache.get<T>(kind, key);
    if (known) return known;
    const value = await compute();
    await this.cache.put(kind, key, value);
    return value;
  }

  /** Maps over `items` in order, with at most `atOnce` under way. */
  async map<T, U>(
    items: readonly T[],
    atOnce: number,
    work: (item: T, index: number) => Promise<U>,
  ): Promise<U[]> {
    const results: U[] = [];
    const queue = items.entries();
    const worker = async (): Promise<void> => {
      for (const [index, item] of queue) {
        this.signal.throwIfAborted();
        results[index] = await work(item, index);
      }
    };
    const workers = Array.from({ length: Math.min(atOnce, items.length) }, worker);
    for (const task of workers) this.#tasks.add(task);
    await Promise.all(workers);
    for (const task of workers) this.#tasks.delete(task);
    return results;
  }

  /** Starts a stage of `total` units, and returns the function that reports finished ones. A stage without a name is silent. */
  stage(stage: string, total: number): (units?: number) => void {
    if (!stage) return () => {};
    let done = 0;
    this.#onProgress?.({ stage, fraction: 0 });
    return (units = 1) =>
      this.#onProgress?.({ stage, fraction: Math.min(1, (done += units) / total + 1e-12) });
  }
}
