import { messageOf, unlessUnavailable } from "../../base/errors.ts";
import { hashJson } from "../../base/hash.ts";
import { headsOf, versionRecorded } from "../../review/versions.ts";
import type { View } from "../../store/views/view.ts";
import { isOfType, kindNamed } from "../../store/workspace/feature.ts";
import type { Call, Workspace } from "../../store/workspace/workspace.ts";
import { forModel } from "../../trust/secrets/for-model.ts";
import { type Endpoint, embed, embeddingsEndpoint } from "./embeddings.ts";
import { searchTextOf } from "./wording.ts";

/** Only accepted versions of these are ever sent to the endpoint. */
const EMBEDDED_SUBJECTS = /^(record|memory):/;
const EMBEDDED_CHARACTERS = 4_000;
const MOST_SIMILAR = 20;

export interface Similar {
  subject: string;
  kind: string;
  position: number;
  similarity: number;
}

const HEADS = `
  SELECT subject, kind, position, vector FROM embeddings JOIN versions USING (position) WHERE head`;

/** The state and memory nearest in meaning, best first. None without a working endpoint. */
export async function similarTo({ workspace, report }: Call, text: string): Promise<Similar[]> {
  try {
    const endpoint = await embeddingsEndpoint();
    if (!endpoint) return [];
    const [asked = new Float32Array()] = await embed(endpoint, [await forModel(workspace, text)]);
    const db = await workspace.db.including(embeddingsView(workspace, endpoint));
    const near = new Map<string, Similar>();
    for (const { vector, ...head } of db.iterate<Similar & { vector: Uint8Array }>(HEADS)) {
      const similarity = product(asked, new Float32Array(Uint8Array.from(vector).buffer));
      if (similarity >= endpoint.minSimilarity) near.set(head.subject, { ...head, similarity });
    }
    return [...near.values()].sort((a, b) => b.similarity - a.similarity).slice(0, MOST_SIMILAR);
  } catch (error) {
    report(`Matching by text only, because embeddings failed: ${messageOf(error)}`);
    return [];
  }
}

/** Another endpoint or model makes another layout, so vectors of two models never meet. */
function embeddingsView(workspace: Workspace, endpoint: Endpoint): View {
  const maker = hashJson([endpoint.baseUrl, endpoint.model]);
  return {
    name: "embeddings",
    version: 1,
    types: [versionRecorded.type],
    readsContent: true,
    foldSize: 64,
    tables: {
      embeddings: `CREATE TABLE embeddings (position INTEGER PRIMARY KEY, vector BLOB /* ${maker} */)`,
    },
    async fold(events) {
      const texts = new Map<number, string>();
      for (const event of events) {
        if (!isOfType(event, versionRecorded) || !EMBEDDED_SUBJECTS.test(event.subject)) continue;
        if (!headsOf(workspace.db, event.subject).some(({ id }) => id === event.id)) continue;
        const { kind, content } = event.payload;
        const { versions } = await kindNamed(workspace, kind);
        const isFact = content && event.subject.startsWith("memory:");
        if (isFact && (await unlessUnavailable(versions?.isPrivate?.(workspace, content))))
          continue;
        const text = await forModel(workspace, await searchTextOf(workspace, event));
        if (text) texts.set(event.position, text.slice(0, EMBEDDED_CHARACTERS).toWellFormed());
      }
      const vectors = await embed(endpoint, [...texts.values()]);
      return (db) => {
        for (const [index, position] of [...texts.keys()].entries()) {
          const vector = new Uint8Array(vectors[index]?.buffer ?? new ArrayBuffer(0));
          db.run("INSERT INTO embeddings VALUES (?, ?)", position, vector);
        }
      };
    },
  };
}

function product(a: Float32Array, b: Float32Array): number {
  if (a.length !== b.length) {
    throw new Error("the size of the model's vectors has changed; run `countersign rebuild`");
  }
  return a.reduce((sum, value, index) => sum + value * (b[index] ?? 0), 0);
}
