FROM node:22-trixie-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit
COPY . .
RUN npm run build

FROM node:22-trixie-slim AS packages
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
# Prisma's client names its CLI and TypeScript as optional peers, so `npm ci --omit=dev` would keep them.
# The lock file still decides every version.
RUN npm pkg delete devDependencies && npm install --omit=dev --ignore-scripts --no-audit

FROM node:22-trixie-slim
# For `toolbooth backup` and `toolbooth restore`. Debian 13 has version 17, the one that docker-compose.yml runs.
RUN apt-get update \
  && apt-get install -y --no-install-recommends postgresql-client \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=packages /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json LICENSE ./
COPY prisma prisma
COPY scripts/generate-secrets.js scripts/
RUN ln -s /app/dist/cli/main.js /usr/local/bin/toolbooth \
  && install -d -o node -g node /secrets/toolbooth /secrets/postgres /secrets/redis

ENV NODE_ENV=production HOST=0.0.0.0 PORT=8080
# The image's `node` user, by number, so that an orchestrator can see that it is not root.
USER 1000:1000
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.PORT + '/readyz').then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["toolbooth"]
CMD ["serve"]
