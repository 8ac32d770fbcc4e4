# From the repository's root: docker build -f deploy/docker/Dockerfile -t beltsort .
FROM python:3.14-slim-bookworm

# "[train]" adds training, and several GB.
ARG EXTRAS=""
RUN --mount=type=bind,target=/src pip install --no-cache-dir "/src${EXTRAS}"

# As it stands this config runs the simulator. Mount your own folder over /etc/beltsort.
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/beltsort beltsort \
    && mkdir /etc/beltsort \
    && beltsort init --config /etc/beltsort/beltsort.toml
ENV BELTSORT_LINE_STATE_DIR=/var/lib/beltsort/state BELTSORT_API_HOST=0.0.0.0
USER 10001:10001
WORKDIR /etc/beltsort
VOLUME /var/lib/beltsort
EXPOSE 8000

# Healthy means that the daemon answers. A line that is stopped, or not ready, is still healthy.
HEALTHCHECK --interval=30s --timeout=20s --start-period=3m CMD ["nice", "beltsort", "mode"]
ENTRYPOINT ["beltsort"]
CMD ["serve", "--config", "beltsort.toml"]
