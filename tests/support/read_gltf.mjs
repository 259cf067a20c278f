// Prints as JSON what three.js plays of a glTF file, and the errors that Khronos's validator finds.
// Arguments: the folder that holds node_modules, the file, and the moments to sample in each take.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

const [packages, file, moments] = process.argv.slice(2);
const fromThree = (path) => import(pathToFileURL(join(packages, "node_modules/three", path)));
const three = await fromThree("build/three.module.js");
const { GLTFLoader } = await fromThree("examples/jsm/loaders/GLTFLoader.js");
const validator = createRequire(join(packages, "index.js"))("gltf-validator");

const bytes = new Uint8Array(readFileSync(file));
const beside = (uri) => new Uint8Array(readFileSync(join(dirname(file), decodeURIComponent(uri))));
const report = await validator.validateBytes(bytes, {
  maxIssues: 0,
  externalResourceFunction: async (uri) => beside(uri),
});

// Node has neither a browser's pictures nor its way to fetch files.
const loader = new GLTFLoader().register((parser) => {
  const embedded = parser.loadBuffer.bind(parser);
  parser.loadBuffer = async (index) => {
    const { uri } = parser.json.buffers[index];
    return uri ? beside(uri).buffer : embedded(index);
  };
  return { name: "no pictures", loadTexture: async () => new three.Texture() };
});
const { scene, animations, parser } = await loader.parseAsync(bytes.buffer, "");
const json = parser.json;
const nodes = await parser.getDependencies("node");
const nameOf = (node) => json.nodes[nodes.indexOf(node)]?.name ?? null;
const byName = (some, read) => Object.fromEntries(some.map((node) => [nameOf(node), read(node)]));
const shapeOf = (node) => [node, ...node.children].find((each) => each.morphTargetInfluences);
const shaped = nodes.filter((node) => "mesh" in json.nodes[nodes.indexOf(node)] && shapeOf(node));

function play(clip) {
  const mixer = new three.AnimationMixer(scene);
  const action = mixer.clipAction(clip).setLoop(three.LoopOnce).play();
  const start = Math.min(...clip.tracks.map((track) => track.times[0]));
  const take = { seconds: clip.duration - start, places: [], weights: [] };
  for (let moment = 0; moment < moments; moment++) {
    action.time = start + (take.seconds * moment) / (moments - 1);
    mixer.update(0);
    scene.updateMatrixWorld(true);
    take.places.push(byName(nodes, (node) => node.matrixWorld.elements.slice(12, 15)));
    take.weights.push(byName(shaped, (node) => [...shapeOf(node).morphTargetInfluences]));
  }
  mixer.stopAllAction();
  return [clip.name, take];
}

const names = (kind) => (json[kind] ?? []).map((part) => part.name).filter(Boolean).sort();
console.log(JSON.stringify({
  parents: byName(nodes, (node) => nameOf(node.parent)),
  joints: nodes.filter((node) => node.isBone).map(nameOf),
  scales: byName(nodes, (node) => node.scale.toArray()),
  properties: byName(nodes, (node) => json.nodes[nodes.indexOf(node)].extras ?? {}),
  meshes: names("meshes"),
  materials: names("materials"),
  morph_targets: shaped.flatMap((node) => Object.keys(shapeOf(node).morphTargetDictionary)).sort(),
  unit: 1,
  takes: Object.fromEntries(animations.map(play)),
  errors: report.issues.messages.filter((each) => each.severity === 0).map((each) => each.code),
  document: json,
}));
