// Segments a survey through a client whose paths, options and results are generated from openapi.json.
// Usage: npm install && npm run generate && npm run check && node segment.js FILE
// Set CATCLUST_URL for another server, and CATCLUST_KEY if it has keys.
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import createClient from "openapi-fetch";

const { CATCLUST_URL = "http://127.0.0.1:8000", CATCLUST_KEY } = process.env;

/** @type {import("openapi-fetch").Client<import("./catclust.js").paths>} */
const client = createClient({
  baseUrl: CATCLUST_URL,
  headers: CATCLUST_KEY ? { Authorization: `Bearer ${CATCLUST_KEY}` } : {},
});

/**
 * @template T
 * @param {{data?: T, error?: {code: string, detail: string}}} reply
 */
function checked({ data, error }) {
  if (data === undefined) throw new Error(`${error?.code}: ${error?.detail}`);
  return data;
}

// A stored dataset can be analysed any number of times.
const file = await readFile(process.argv[2]);
const dataset = checked(
  await client.POST("/v1/datasets", {
    body: "", // The generated types know a file only as a string, so its bytes are given below.
    bodySerializer: () => file,
    headers: { "Content-Type": "application/octet-stream" },
  }),
);

// The reply is the result or, if that takes over 30 seconds, the job. Both have the same id.
const { id } = checked(await client.POST("/v1/segmentations", { body: { dataset_id: dataset.id, k: 4 } }));
const thisJob = { params: { path: { id } } };
while (["queued", "running"].includes(checked(await client.GET("/v1/jobs/{id}", thisJob)).state)) {
  await sleep(1000);
}

const { segments } = checked(await client.GET("/v1/segmentations/{id}", thisJob));
for (const { number, name, size } of segments) console.log(`${number}. ${name} (${size})`);

await client.DELETE("/v1/datasets/{id}", { params: { path: { id: dataset.id } } });
