import * as v from 'valibot';
import { countEncodedFeatures, type FieldEncoding } from '../../features/encoding.ts';
import { TREE_DEPTH, TREE_SIZE } from '../../learners/boost.ts';
import type { DeepForest } from '../../learners/deep-forest.ts';
import { LIMITS } from '../../limits.ts';
import { type Model, toFieldRequests } from '../model.ts';
import type { SecondStage } from '../second-stage.ts';
import { migrateFromFormat1 } from './migrate.ts';
import { ModelSchema } from './schema.ts';
import { deserializeModel } from './serializer.ts';

/** Validates and deserializes the JSON of a model file. An error names the stored path of the first invalid value. */
export function parseModel(json: string, version: number): Model {
  const { success, output, issues } = v.safeParse(ModelSchema, JSON.parse(json), { abortEarly: true });
  // A message quotes the received value, which can be megabytes of base64.
  if (!success) throw new Error(`${v.getDotPath(issues[0]) ?? 'root'}: ${issues[0].message.slice(0, 200)}`);
  if (version === 1) migrateFromFormat1(output);
  const model = deserializeModel(output);
  checkConsistency(model);
  return model;
}

function assertValid(isValid: boolean, path: string, expected: string): void {
  if (!isValid) throw new Error(`${path}: Expected ${expected}`);
}

function assertLength(list: unknown[] | undefined, expected: number, path: string): void {
  assertValid(!list || list.length === expected, path, `length ${expected} but received ${list?.length}`);
}

/** Checks the sizes and indices that relate the parts of `model`. The kernels check no bounds. */
function checkConsistency(model: Model): void {
  const { encoding, ensemble, referenceProfiles: profiles } = model;
  const classCount = model.classes.length;
  assertLength(model.calibration, classCount, 'calibration');
  assertLength(model.uncertainty, classCount, 'trust');
  assertLength(profiles, encoding.length, 'usual');
  profiles?.forEach(({ cutPoints }, index) => {
    const isNumeric = model.fields[index].as === 'number';
    assertValid(
      isNumeric === Boolean(cutPoints),
      `usual.${index}.marks`,
      isNumeric ? '4 numbers' : 'no marks for text',
    );
  });
  const width = checkEncoding(encoding, classCount, 'encoding');
  const maxNetworks = LIMITS.iterations * (classCount + 1);
  assertValid(ensemble.networks.length <= maxNetworks, 'ensemble.networks', `at most ${maxNetworks} networks`);
  const { output } = ensemble.networks[0];
  const outputCount = classCount + Number(output === 'softmax');
  for (const [index, network] of ensemble.networks.entries()) {
    const isValid = network.output === output && network.sizes[0] === width && network.sizes.at(-1) === outputCount;
    assertValid(isValid, `ensemble.networks.${index}`, `${width} inputs and ${outputCount} ${output} outputs`);
  }
  assertLength(ensemble.forests, output === 'linear' ? classCount : 0, 'ensemble.forests');
  checkBoostedTrees(ensemble.forests, width, 'ensemble.forests');
  if (!model.secondStage) return;
  assertValid(output === 'linear', 'secondStage', 'a first stage with linear outputs');
  checkSecondStage(model.secondStage, model);
}

/** Returns the feature count of `encoding`. */
function checkEncoding(encoding: FieldEncoding[], classCount: number, path: string): number {
  for (const [index, field] of encoding.entries()) {
    assertLength(field.tokenWeights?.biases, classCount, `${path}.${index}.learnt.base`);
    for (const [slot, { keys, tokenWeights }] of (field.interactions ?? []).entries()) {
      const interactionPath = `${path}.${index}.interactions.${slot}`;
      assertValid(field.tokenWeights !== undefined, interactionPath, 'a column with "learnt"');
      assertLength(tokenWeights.biases, classCount, `${interactionPath}.learnt.base`);
      assertValid(
        keys.every(({ fieldIndex }) => fieldIndex < encoding.length),
        `${interactionPath}.keys`,
        'the indices of columns',
      );
    }
    if (field.kind !== 'time' || !field.age) continue;
    assertValid(encoding[field.age.fieldIndex]?.kind === 'time', `${path}.${index}.age.field`, 'the index of a time');
  }
  return countEncodedFeatures(encoding);
}

function checkBoostedTrees(forests: Int32Array[], width: number, path: string): void {
  for (const [index, trees] of forests.entries()) {
    const isValid = trees.every((value, offset) => offset % TREE_SIZE >= TREE_DEPTH || (value >= 0 && value < width));
    assertValid(isValid, `${path}.${index}`, `feature indices below ${width}`);
  }
}

function checkDeepForest({ leaves, splits, leafValues }: DeepForest, width: number, path: string): void {
  let offset = 0;
  for (const leafCount of leaves) {
    for (let newLeaf = 1; newLeaf < leafCount; newLeaf++, offset += 3) {
      if (splits[offset] >= 0 && splits[offset] < newLeaf && splits[offset + 1] >= 0 && splits[offset + 1] < width)
        continue;
      throw new Error(`${path}.splits: Expected a leaf below ${newLeaf} and a feature below ${width} at ${offset}`);
    }
  }
  assertValid(leafValues.length === offset / 3 + leaves.length, `${path}.leafValues`, 'one value for each leaf');
}

function checkSecondStage(stage: SecondStage, { classes, fields }: Model): void {
  const types = new Map(fields.map(({ name, as }) => [name, as]));
  assertValid(stage.encoding.length <= types.size, 'secondStage.encoding', `at most ${types.size} fields`);
  for (const [index, { name, as }] of toFieldRequests(stage.encoding).entries()) {
    assertValid(types.get(name) === as, `secondStage.encoding.${index}`, 'the name and type of a field in "encoding"');
  }
  const width = checkEncoding(stage.encoding, classes.length, 'secondStage.encoding');
  const memberCount = stage.crossFitMembers[0].length;
  assertValid(memberCount <= 2 * classes.length + 1, 'secondStage.halves.0', 'at most 2 * classes + 1 members');
  assertLength(stage.crossFitMembers[1], memberCount, 'secondStage.halves.1');
  for (const [splitIndex, members] of stage.crossFitMembers.entries()) {
    for (const [index, { boosted, deep }] of members.entries()) {
      checkBoostedTrees(boosted, width, `secondStage.halves.${splitIndex}.${index}.boosted`);
      checkDeepForest(deep, width, `secondStage.halves.${splitIndex}.${index}.deep`);
    }
  }
  assertLength(stage.blends, classes.length, 'secondStage.blends');
  for (const [index, blend] of stage.blends.entries()) {
    assertLength(blend.memberWeights, memberCount, `secondStage.blends.${index}.memberWeights`);
  }
}
