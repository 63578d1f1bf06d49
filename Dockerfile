FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /assay .

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates redis-server \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --no-create-home assay \
 && install --directory --owner assay --mode 700 /data
COPY --from=build /assay /usr/local/bin/assay
USER 10001
ENV ASSAY_LISTEN=0.0.0.0:8080 ASSAY_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["assay"]
CMD ["serve"]
