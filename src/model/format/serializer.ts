// Maps the in-memory model to the stored types and back. Each object literal has a declared type, so renaming an
// in-memory key cannot change the file. Only curves, networks and trees pass through whole.
import { randomUUID } from 'node:crypto';
import type { ClassUncertainty } from '../../calibration/decision-rule.ts';
import type { FieldEncoding, NumberScale, TimeEncoding } from '../../features/encoding.ts';
import { deserializeTokenWeights, serializeTokenWeights } from '../../learners/text/serializer.ts';
import type { ReferenceProfile } from '../drift/reference-profile.ts';
import { type Model, toFieldRequests } from '../model.ts';
import type { Blend, SecondStage } from '../second-stage.ts';
import type * as Schema from './schema.ts';

export function serializeModel(model: Model): Schema.StoredModel {
  return {
    classes: model.classes,
    low: model.low,
    high: model.high,
    rawThresholds: model.rawThresholds,
    calibration: model.calibration.map(({ curve, signal }): Schema.StoredCalibration => ({ curve, signal })),
    trust: model.uncertainty?.map(serializeUncertainty),
    encoding: model.encoding.map(serializeField),
    usual: model.referenceProfiles?.map(serializeProfile),
    requiredColumns: model.requiredColumns,
    ensemble: model.ensemble,
    secondStage: model.secondStage && serializeSecondStage(model.secondStage),
  };
}

export function deserializeModel(stored: Schema.StoredModel): Model {
  const encoding = stored.encoding.map(deserializeField);
  return {
    id: randomUUID(),
    classes: stored.classes,
    low: stored.low,
    high: stored.high,
    rawThresholds: stored.rawThresholds,
    calibration: stored.calibration.map(({ curve, signal }): Model['calibration'][number] => ({ curve, signal })),
    uncertainty: stored.trust?.map(deserializeUncertainty),
    encoding,
    fields: toFieldRequests(encoding),
    referenceProfiles: stored.usual?.map(deserializeProfile),
    requiredColumns: stored.requiredColumns,
    ensemble: stored.ensemble,
    secondStage: stored.secondStage && deserializeSecondStage(stored.secondStage),
  };
}

function serializeScale(scale: NumberScale): Schema.StoredScale {
  const { offset, curve } = scale;
  return { offset, curve, missing: scale.imputedValue, flagsMissing: scale.hasMissingIndicator };
}

function deserializeScale({ offset, curve, missing, flagsMissing }: Schema.StoredScale): NumberScale {
  return { offset, curve, imputedValue: missing, hasMissingIndicator: flagsMissing };
}

function serializeField(field: FieldEncoding): Schema.StoredField {
  const interactions = field.interactions?.map(({ keys, tokenWeights }) => ({
    keys: keys.map(({ fieldIndex, period }) => ({ field: fieldIndex, period })),
    learnt: serializeTokenWeights(tokenWeights),
  }));
  return { ...serializeColumn(field), interactions };
}

function deserializeField(stored: Schema.StoredField): FieldEncoding {
  const interactions = stored.interactions?.map(({ keys, learnt }) => ({
    keys: keys.map(({ field, period }) => ({ fieldIndex: field, period })),
    tokenWeights: deserializeTokenWeights(learnt),
  }));
  return { ...deserializeColumn(stored), interactions };
}

function serializeColumn(field: FieldEncoding): Schema.StoredField {
  const { kind, name } = field;
  const weights = field.tokenWeights && serializeTokenWeights(field.tokenWeights);
  switch (kind) {
    case 'number':
      return { kind, name, ...serializeScale(field), learnt: weights };
    case 'text':
      return { kind, name, categories: field.categories, exact: field.caseSensitive };
    case 'tokens':
      return { kind, name, style: field.style, learnt: weights as NonNullable<typeof weights> };
    case 'vector':
      return { kind, name, elements: field.elements.map(serializeScale) };
    case 'time': {
      const { unit, cycles, periods } = field;
      const age: Schema.StoredAge = field.age && { ...serializeScale(field.age), field: field.age.fieldIndex };
      return { kind, name, unit, cycles, periods, flagsMissing: field.hasMissingIndicator, age, learnt: weights };
    }
  }
}

function deserializeColumn(stored: Schema.StoredField): FieldEncoding {
  const { kind, name } = stored;
  const weights = stored.learnt && deserializeTokenWeights(stored.learnt);
  switch (kind) {
    case 'number':
      return { kind, name, ...deserializeScale(stored), tokenWeights: weights };
    case 'text':
      return { kind, name, categories: stored.categories, caseSensitive: stored.exact };
    case 'tokens':
      return { kind, name, style: stored.style, tokenWeights: weights };
    case 'vector':
      return { kind, name, elements: stored.elements.map(deserializeScale) };
    case 'time': {
      const { unit, cycles, periods } = stored;
      const age: TimeEncoding['age'] = stored.age && { ...deserializeScale(stored.age), fieldIndex: stored.age.field };
      return {
        kind,
        name,
        unit,
        cycles,
        periods,
        hasMissingIndicator: stored.flagsMissing,
        age,
        tokenWeights: weights,
      };
    }
  }
}

function serializeUncertainty({ bands, unfair: bias, withholdsNegatives }: ClassUncertainty): Schema.StoredTrust {
  return {
    withholdsNegatives,
    doubt: { low: bands.low, high: bands.high, precision: bands.precision, knownRows: bands.effectiveKnownCount },
    recall: bands.recall,
    unfair:
      bias?.kind === 'rule'
        ? { kind: 'rule', column: bias.column, side: bias.side, edge: bias.edge }
        : bias && { kind: bias.kind },
  };
}

function deserializeUncertainty({
  doubt: bands,
  recall,
  unfair: bias,
  withholdsNegatives,
}: Schema.StoredTrust): ClassUncertainty {
  return {
    withholdsNegatives,
    bands: {
      low: bands.low,
      high: bands.high,
      precision: bands.precision,
      effectiveKnownCount: bands.knownRows,
      recall,
    },
    unfair:
      bias?.kind === 'rule'
        ? { kind: 'rule', column: bias.column, side: bias.side, edge: bias.edge }
        : bias && { kind: bias.kind },
  };
}

function serializeProfile(profile: ReferenceProfile): Schema.StoredProfile {
  const { missing, outOfDistribution, low, high } = profile.fractions;
  return {
    weight: profile.importance,
    gaps: profile.supportsMissing,
    marks: profile.cutPoints,
    categories: profile.categories,
    novel: profile.isStrict ? profile.fractions.novel : undefined,
    shares: { missing, strange: outOfDistribution, low, high },
  };
}

function deserializeProfile(stored: Schema.StoredProfile): ReferenceProfile {
  const { missing, strange: outOfDistribution, low, high } = stored.shares;
  return {
    importance: stored.weight,
    supportsMissing: stored.gaps,
    cutPoints: stored.marks,
    categories: stored.categories,
    isStrict: stored.novel !== undefined,
    fractions: { missing, outOfDistribution, novel: stored.novel ?? 0, low, high },
  };
}

function serializeSecondStage(stage: SecondStage): Schema.StoredSecondStage {
  return {
    encoding: stage.encoding.map(serializeField),
    halves: stage.crossFitMembers,
    blends: stage.blends.map(serializeBlend),
  };
}

function deserializeSecondStage({ encoding, halves, blends }: Schema.StoredSecondStage): SecondStage {
  return { encoding: encoding.map(deserializeField), crossFitMembers: halves, blends: blends.map(deserializeBlend) };
}

function serializeBlend({ gate, rest, bias, firstWeight, memberWeights }: Blend): Schema.StoredBlend {
  return { gate, rest, bias, firstWeight, memberWeights };
}

function deserializeBlend({ gate, rest, bias, firstWeight, memberWeights }: Schema.StoredBlend): Blend {
  return { gate, rest, bias, firstWeight, memberWeights };
}
