FROM python:3.11-slim-trixie AS build
# "[teacher]" adds what a job needs to train with a teacher.
ARG EXTRAS=""
COPY requirements.txt /source/
RUN python -m venv /opt/wordwell && /opt/wordwell/bin/pip install --no-cache-dir -r /source/requirements.txt
COPY . /source
RUN /opt/wordwell/bin/pip install --no-cache-dir "/source${EXTRAS}"

FROM python:3.11-slim-trixie
# Valkey is the embedded queue of `wordwell serve`, so that the image also works alone.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends valkey-server \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home wordwell \
    && install --directory --owner wordwell --mode 700 /data
COPY --from=build /opt/wordwell /opt/wordwell
# Kernels are compiled for the CPU that runs them, so their cache lives in the volume, not in the image.
# Downloaded teachers are kept in the volume too.
ENV PATH=/opt/wordwell/bin:$PATH \
    WORDWELL_HOST=0.0.0.0 \
    WORDWELL_PORT=8000 \
    WORDWELL_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/data/kernels \
    HF_HOME=/data/hub
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["python", "-c", "import http.client, os; api = http.client.HTTPConnection('127.0.0.1', int(os.environ['WORDWELL_PORT'])); api.request('GET', '/health'); assert api.getresponse().status == 200"]
ENTRYPOINT ["wordwell"]
CMD ["serve"]
