import * as z from "zod";
import { homePath, readSettings } from "../../store/workspace/home.ts";

const settings = z.object({
  baseUrl: z.url({ protocol: /^https?$/ }),
  model: z.string().min(1),
  /** The variable that holds the key; the key itself is never written down. */
  apiKeyEnv: z.string().optional(),
  minSimilarity: z.number().min(0).max(1).default(0.35),
  timeoutSeconds: z.number().positive().max(600).default(10),
});
export type Endpoint = z.output<typeof settings>;

/** Only the user's own folder can name one, and there is none by default. */
export function embeddingsEndpoint(): Promise<Endpoint | undefined> {
  return readSettings(homePath("embeddings.json"), settings);
}

/** Vectors of length 1, so that their product is their similarity. */
export async function embed(endpoint: Endpoint, values: string[]): Promise<Float32Array[]> {
  if (values.length === 0) return [];
  const [{ embedMany }, { createOpenAICompatible }] = await Promise.all([
    import("ai"),
    import("@ai-sdk/openai-compatible"),
  ]);
  // The SDK would print its warnings to standard output, which belongs to results.
  globalThis.AI_SDK_LOG_WARNINGS = false;
  const { baseUrl, model, apiKeyEnv, timeoutSeconds } = endpoint;
  const apiKey = apiKeyEnv && process.env[apiKeyEnv];
  const provider = createOpenAICompatible({ name: "embeddings", baseURL: baseUrl, apiKey });
  const { embeddings } = await embedMany({
    model: provider.embeddingModel(model),
    values,
    maxRetries: 0,
    abortSignal: AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000)),
  });
  if (embeddings.length !== values.length) {
    throw new Error(`it gave ${embeddings.length} vectors for ${values.length} texts`);
  }
  return embeddings.map((vector) => {
    const length = Math.hypot(...vector) || 1;
    return Float32Array.from(vector, (value) => value / length);
  });
}
