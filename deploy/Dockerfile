# From the project's root: docker build -f deploy/Dockerfile -t deflake .
FROM debian:12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates make
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
WORKDIR /src
COPY . .
RUN make release

FROM debian:12-slim
COPY --from=build /src/build/packages/deflake_*.deb /tmp/
# A token in the image would be everyone's, so each container is given its own.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates curl /tmp/deflake_*.deb \
  && rm -rf /var/lib/apt/lists/* /tmp/*.deb /etc/deflake/admin-token
USER deflake
WORKDIR /var/lib/deflake
VOLUME /var/lib/deflake
ENV DEFLAKE_DB=/var/lib/deflake/deflake.db DEFLAKE_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK CMD ["curl", "-fsS", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["deflake"]
CMD ["serve"]
