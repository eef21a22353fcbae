// What the dashboard uses of Chart.js 3, whose packaged script has no types.

interface ChartScale {
  getValueForPixel(pixel: number): number;
  getPixelForValue(value: number): number;
}

interface ChartItem {
  raw: Point & { note?: string };
  dataset: { label: string };
}

declare class Chart {
  constructor(canvas: HTMLCanvasElement, configuration: object);
  static defaults: { font: { family: string } };
  ctx: CanvasRenderingContext2D;
  chartArea: Record<"left" | "right" | "top" | "bottom" | "width" | "height", number>;
  data: { datasets: object[] };
  options: any;
  scales: Record<string, ChartScale>;
  draw(): void;
  update(): void;
  destroy(): void;
}
