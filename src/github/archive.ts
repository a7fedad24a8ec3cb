import { createHash } from 'node:crypto';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { Parser } from 'tar/parse';

/**
 * Hands over each regular file of a gzipped tar under its git blob id, until `maxBytes` have been unpacked.
 * Names are ignored on purpose: `.gitattributes` can drop or rewrite a file in an archive, and a pull request can
 * change `.gitattributes`. Only content that hashes to the id in the commit's tree is that file.
 */
export async function unpackBlobs(
  archive: AsyncIterable<Uint8Array>,
  maxBytes: number,
  onBlob: (sha: string, bytes: Buffer) => void,
): Promise<void> {
  const parser = new Parser({
    filter: (_path, entry) => 'type' in entry && entry.type === 'File',
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      entry.on('end', () => {
        const bytes = Buffer.concat(chunks);
        onBlob(createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex'), bytes);
      });
      entry.on('data', (chunk) => chunks.push(chunk));
    },
  });

  await pipeline(archive, createGunzip(), async (tar: AsyncIterable<Buffer>) => {
    let unpacked = 0;
    for await (const chunk of tar) {
      unpacked += chunk.length;
      if (unpacked > maxBytes) throw new Error(`the archive holds more than ${maxBytes} bytes`);
      parser.write(chunk);
    }
  });
}
