/** A hub model at the commit that docqac was tested with. */
interface PinnedModel {
  revision: string;
  sha256: Record<string, string>;
  /** The hash of a decoder's first embeddings, by which a copy in any folder is recognised. */
  fingerprint?: string;
}

export const PINNED_MODELS: ReadonlyMap<string, PinnedModel> = new Map<string, PinnedModel>([
  [
    'google-t5/t5-small',
    {
      revision: 'df1b051c49625cf57a3d0d8d3863ed4d13564fe4',
      fingerprint: '0ed4dfdbf5a8fb94',
      sha256: {
        'config.json': '530e25060e3a8d5f7b0fcf53bfea9f3601165161f3b1914676e98d97cf07bcf1',
        'tokenizer.json': 'd2acde0d8d71dd30a711834b07781b9c89feaac33fd332f60507699282740066',
        'model.safetensors': 'bd944e5f1b3ad9b70dd9d00010a517059e19265671076b8b0a4a58d9491842bc',
      },
    },
  ],
  [
    'google/flan-t5-small',
    {
      revision: '0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab',
      fingerprint: 'e89a1bd57f52eb0e',
      sha256: {
        'config.json': '439aa0fecf5a5546a1def68b1fc45e538e2c94528ce805378daf091e2bf6e4de',
        'tokenizer.json': 'fe2ebbbbde2985be723e0ce18217853e4020c5e9d35bd07be2c27ab9d3ead57a',
        'model.safetensors': '495fa51e204676f1a857a9fc13c4c89f3f5ba9f480b898cebca02add25e6d749',
      },
    },
  ],
  [
    'facebook/bart-base',
    {
      revision: 'aadd2ab0ae0c8268c7c9693540e9904811f36177',
      fingerprint: 'cd491a40263abff1',
      sha256: {
        'config.json': 'c4022c931216afcb778991477332e5312aca8be478027ee3a8bf34b7004c44e2',
        'tokenizer.json': '847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e',
        'model.safetensors': '1bd3ac8e5b3ac71c77cf18fbcd8b113e0bfceced94c5cfbbb9a2b4bb4781190b',
      },
    },
  ],
  [
    'Xenova/all-MiniLM-L6-v2',
    {
      revision: '751bff37182d3f1213fa05d7196b954e230abad9',
      sha256: {
        'tokenizer.json': 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
        'onnx/model_quantized.onnx': 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
      },
    },
  ],
  [
    'cross-encoder/ms-marco-MiniLM-L6-v2',
    {
      revision: '233902d25c440f23af6f7d6e94d2946bac0bee0a',
      sha256: {
        'config.json': '380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc',
        'tokenizer.json': 'd241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66',
        'model.safetensors': '821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae',
      },
    },
  ],
]);

/** `t5-small` and `google-t5/t5-small` name the same model. */
export function fullNameOf(name: string): string {
  return [...PINNED_MODELS.keys()].find((pinned) => pinned.endsWith(`/${name}`)) ?? name;
}
