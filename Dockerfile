# Any image with Python 3.11 or later and its venv module. docs/containers.md describes the result.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /src
RUN python3 -m venv /opt/catclust
COPY pyproject.toml constraints.txt README.md ./
COPY examples/survey.csv examples/
COPY catclust catclust
COPY service service
RUN /opt/catclust/bin/pip install --no-cache-dir -c constraints.txt ".[cluster]" \
    && /opt/catclust/bin/pip uninstall --yes pip setuptools
COPY container/entrypoint /opt/catclust/bin/
RUN mkdir /opt/catclust/kernels \
    && /opt/catclust/bin/entrypoint /opt/catclust/bin/catclust warm \
    && cp -R /tmp/kernels /opt/catclust/ \
    && chmod -R a+rX /opt/catclust

FROM ${BASE}
COPY --from=build /opt/catclust /opt/catclust
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp catclust \
    && install -d -o catclust -g catclust /data
ENV PATH=/opt/catclust/bin:$PATH CATCLUST_DATA_DIR=/data
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=3m \
    CMD ["python3", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["/opt/catclust/bin/entrypoint"]
CMD ["catclust", "serve", "--host", "0.0.0.0"]
