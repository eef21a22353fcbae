// What the dashboard reads of the API's answers. docs/api.md and docs/formats.md describe them.

interface Problem {
  code: string;
  message: string;
  path: string;
  successor?: number | null;
}

interface Plan {
  cells: number[];
  dt: number;
  steps: number;
  runs: number;
  points?: number;
  devices?: number;
  domain: { min: number[]; max: number[] };
  memory_bytes: number;
  disk_bytes: number;
  estimated_seconds: number;
}

interface Job {
  id: number;
  name: string | null;
  owner: string;
  state: string;
  priority: number;
  queue: { position: number; reason: Problem; estimated_wait_seconds: number | null } | null;
  submitted: string;
  started: string | null;
  ended: string | null;
  plan: Plan | null;
  progress: {
    point?: number;
    run: number;
    step: number;
    fraction: number;
    eta_seconds: number | null;
    decay: number | null;
    phase: string | null;
    waiting: Problem | null;
  };
  stats: {
    engine: string;
    devices: string[];
    steps: number;
    cells_per_second: number | null;
  } | null;
  stop_reason: string | null;
  warnings: Problem[];
  error: Problem | null;
}

interface JobList {
  jobs: Job[];
  next: number | null;
}

interface Device {
  id: string;
  name: string;
  uuid?: string;
  memory_bytes: number;
  slots: number;
  state: string;
  jobs: number[];
  fault: Problem | null;
}

interface Caller {
  name: string;
  scope: string;
  admin: boolean;
  token_id: number | null;
}

interface System {
  version: string;
  backend: string;
  backend_reason: string;
  devices: Device[];
  queue: Record<string, number>;
  limits: Record<string, number>;
  caller: Caller;
}

interface Monitor {
  name: string;
  type: string;
  formats: string[];
  stacked?: boolean;
}

interface ResultList {
  complete: boolean;
  monitors: Monitor[];
  finished_points?: number[];
}

/** The keys of the arrays depend on the monitor. */
interface Result {
  axes: Record<string, string[]>;
  units: Record<string, string>;
  [array: string]: any;
}

interface StreamMonitor {
  name: string;
  components: string[];
}

type StreamRecord =
  | { type: "header"; dt: number; monitors: StreamMonitor[] }
  | { type: "point"; dt: number; monitors: StreamMonitor[]; values: Record<string, unknown> }
  | { type: "progress" }
  | { type: "end"; state: string; error: Problem | null }
  | DataRecord;

/** `values` has a row for each component: of steps for a probe, and of points for a snapshot. */
interface DataRecord {
  type: "data";
  monitor: number;
  step: number;
  firstPoint: number;
  cursor: string;
  values: (Float32Array | Float64Array)[];
}
