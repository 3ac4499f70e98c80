# From the repository's root: docker build --file deploy/Dockerfile --tag docqac .
# Debian, because ONNX Runtime needs glibc. The full image has the compiler that hnswlib-node needs.
FROM node:22-bookworm AS build
WORKDIR /opt/docqac
COPY . .
RUN npm ci \
    && npm prune --omit=dev --ignore-scripts \
    && rm -r node_modules/onnxruntime-node/bin/napi-v6/darwin node_modules/onnxruntime-node/bin/napi-v6/win32 \
    && node dist/cli.js models pull --models /opt/models

FROM node:22-bookworm-slim
COPY --from=build /opt/docqac/package.json /opt/docqac/LICENSE /opt/docqac/NOTICE /opt/docqac/
COPY --from=build /opt/docqac/node_modules /opt/docqac/node_modules
COPY --from=build /opt/docqac/dist /opt/docqac/dist
COPY --from=build /opt/docqac/weights /opt/docqac/weights
COPY --from=build /opt/docqac/samples /opt/docqac/samples
COPY --from=build --chown=node:node /opt/models /opt/models
RUN ln -s /opt/docqac/dist/cli.js /usr/local/bin/docqac && install -d -o node -g node /data

# Off loopback, docqac refuses to listen until it has DOCQAC_ADMIN_KEY.
ENV NODE_ENV=production \
    DOCQAC_HOST=0.0.0.0 \
    DOCQAC_PORT=7700 \
    DOCQAC_METRICS_PORT=7700 \
    DOCQAC_MODELS=/opt/models \
    HF_HUB_OFFLINE=1
# The base image's "node" user, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /data
EXPOSE 7700
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
    CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.DOCQAC_PORT}/ready`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["docqac"]
CMD ["serve"]
