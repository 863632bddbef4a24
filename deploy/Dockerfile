# Build from the repository's root: docker build -f deploy/Dockerfile -t paraph:0.1.0 .
FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY shared shared
COPY workers workers
RUN python -m venv /opt/paraph && /opt/paraph/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/paraph /opt/paraph
RUN useradd --uid 10001 --create-home paraph
ENV PATH=/opt/paraph/bin:$PATH MPLCONFIGDIR=/tmp/matplotlib
USER 10001
WORKDIR /tmp
CMD ["paraph", "--help"]
