# docker build -t atenfuzz .
# docker run --rm -v "$PWD/out:/out" atenfuzz run --time 8h
FROM debian:12

# pip:VERSION is the official wheel; with it, `docker run --gpus all` fuzzes CUDA too.
ARG TORCH=pip:2.14.1
COPY . /opt/atenfuzz
RUN TORCH="$TORCH" PIP_NO_CACHE_DIR=1 CCACHE_DISABLE=1 /opt/atenfuzz/dev build \
    && rm -rf /var/lib/apt/lists/*

ENV PATH=/opt/atenfuzz/build/bin:$PATH
WORKDIR /out
ENTRYPOINT ["atenfuzz"]
CMD ["run"]
