import { GetObjectCommand, paginateListObjectsV2, S3Client } from "@aws-sdk/client-s3";
import type { S3Settings } from "../../src/adapters/s3-bucket.ts";

/** The bucket in TEST_S3_URL, written `http://KEY:SECRET@HOST:PORT/BUCKET`. Without one, tests use the embedded store. */
export function realBucket(): S3Settings | undefined {
  if (!process.env.TEST_S3_URL) return undefined;
  const { origin, pathname, username, password } = new URL(process.env.TEST_S3_URL);
  return {
    S3_ENDPOINT: origin,
    S3_REGION: "auto",
    S3_BUCKET: pathname.slice(1),
    S3_ACCESS_KEY_ID: username,
    S3_SECRET_ACCESS_KEY: decodeURIComponent(password),
  };
}

export function sdkFor(bucket: S3Settings): S3Client {
  const credentials = { accessKeyId: bucket.S3_ACCESS_KEY_ID, secretAccessKey: bucket.S3_SECRET_ACCESS_KEY };
  return new S3Client({ endpoint: bucket.S3_ENDPOINT, region: bucket.S3_REGION, forcePathStyle: true, credentials });
}

export async function copiesIn(bucket: S3Settings, text: string): Promise<number> {
  const client = sdkFor(bucket);
  const Bucket = bucket.S3_BUCKET;
  let copies = 0;
  for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket })) {
    for (const { Key } of Contents) {
      const { Body } = await client.send(new GetObjectCommand({ Bucket, Key }));
      if ((await Body!.transformToString()).includes(text)) copies++;
    }
  }
  return copies;
}
