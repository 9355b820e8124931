# From the project's root: docker build --file deploy/Dockerfile --tag plaza .
FROM debian:12-slim AS build
WORKDIR /source
COPY . .
RUN bash -c 'source scripts/common.sh && need "${build_packages[@]}" && build release' \
    && cmake --install build/release --prefix /image/usr --component server --strip

FROM debian:12-slim
RUN apt-get update && apt-get install --yes --no-install-recommends \
      libenet7 libhiredis0.14 libjansson4 liblua5.4-0 libprotobuf-c1 libsodium23 libsqlite3-0 libssl3 libuv1 libwebsockets-evlib-uv \
      libdraco7 libmeshoptimizer2d libstdc++6 libgcc-s1 \
    && rm -r /var/lib/apt/lists
COPY --from=build /image/usr /usr
RUN install --directory --owner 65532 --group 65532 /var/lib/plaza
WORKDIR /var/lib/plaza
USER 65532:65532
ENV PLAZA_LISTEN=0.0.0.0:7777 PLAZA_LOG_FORMAT=json
EXPOSE 7777/udp
ENTRYPOINT ["plaza-server"]
