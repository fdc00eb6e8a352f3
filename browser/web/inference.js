// Runs an ONNX model through ONNX Runtime's C functions. Its JavaScript API is all async.
import startRuntime from "./onnxruntime.js";

const INT64 = 7; // ONNX's number for this type
const CPU = 1;
const ALL_OPTIMISATIONS = 99;
const ERRORS_ONLY = 3;

// Returns a function from the model's inputs, each one row of integers, to its first output.
export function openSession(engine, model) {
  const ort = {
    numThreads: 1,
    instantiateWasm(imports, receive) {
      const module = new WebAssembly.Module(engine);
      receive(new WebAssembly.Instance(module, imports), module);
    },
  };
  startRuntime(ort);
  ort._OrtInit(1, ERRORS_ONLY);
  const options = ort._OrtCreateSessionOptions(ALL_OPTIMISATIONS, 0, 0, 0, 0, 0, 0, ERRORS_ONLY, 0, 0);
  const address = ort._malloc(model.length);
  ort.HEAPU8.set(model, address);
  const session = ort._OrtCreateSession(address, model.length, options);
  ort._free(address);

  const onStack = (array) => {
    const address = ort.stackAlloc(array.byteLength);
    ort.HEAPU8.set(new Uint8Array(array.buffer), address);
    return address;
  };
  const words = (numbers) => onStack(Uint32Array.from(numbers));
  const text = (name) => onStack(new TextEncoder().encode(`${name}\0`));
  const read = (address, count) => ort.HEAPU32.slice(address / 4, address / 4 + count);
  const tensor = (row) =>
    ort._OrtCreateTensor(INT64, onStack(BigInt64Array.from(row, BigInt)), 8 * row.length, words([1, row.length]), 2, CPU);

  return (inputsAsJson, outputName) => {
    const [inputs, stack] = [JSON.parse(inputsAsJson), ort.stackSave()];
    const tensors = Object.values(inputs).map(tensor);
    const [names, result, facts] = [words(Object.keys(inputs).map(text)), words([0]), words([0, 0, 0, 0])];
    const status = ort._OrtRun(session, names, words(tensors), tensors.length, words([text(outputName)]), 1, result, 0);
    if (status) throw new Error(`ONNX Runtime failed with status ${status}`);
    const [output] = read(result, 1);
    ort._OrtGetTensorData(output, facts, facts + 4, facts + 8, facts + 12);
    const [, data, dimensions, rank] = read(facts, 4);
    const shape = [...read(dimensions, rank)];
    const values = read(data, shape.reduce((a, b) => a * b));
    ort._OrtFree(dimensions);
    for (const handle of [...tensors, output]) ort._OrtReleaseTensor(handle);
    ort.stackRestore(stack);
    return [values, shape];
  };
}
