// Types that the page's modules share.

type Query = Record<string, string | number | null | undefined>;
type Child = Node | string | false | null | undefined;

/** What a page is made from. `signal` is aborted when the user leaves it. */
interface Visit {
  query: URLSearchParams;
  system: System;
  signal: AbortSignal;
}

interface LengthUnit {
  name: string;
  metres: number;
}

/** The results of a job, or of one point of a sweep. */
interface ResultSource {
  id: number;
  point?: number;
  unit: LengthUnit;
  /** Whether the job has ended by now. */
  ended: () => boolean;
  signal: AbortSignal;
}

interface Axis {
  label: string;
  unit: string;
  /** The axis reaches at least this far either side of zero. */
  reach?: number;
}

/** `x` rises with the index. */
interface Curve {
  label: string;
  length: number;
  x: (index: number) => number;
  y: Float64Array;
}

interface Point {
  x: number;
  y: number;
}

/** The coordinates of a block of points in metres. Its values are in the order [z][y][x]. */
type Lattice = Record<"x" | "y" | "z", number[]>;

/** Offsets into a text; `end` is the first left out. */
interface Span {
  start: number;
  end: number;
}
