/** A Jupyter notebook of one cell that has been run. */
export function notebook(source, output) {
  const outputs = [{ output_type: "stream", name: "stdout", text: [output] }];
  const cell = { cell_type: "code", execution_count: 1, metadata: {}, outputs, source: [source] };
  return JSON.stringify({ cells: [cell], metadata: {}, nbformat: 4, nbformat_minor: 4 }, null, 1);
}
