# xqmock and xqconform in one image. docs/reference/docker.md says how to use it.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags="-s -w" -o /out/ ./cmd/xqmock ./cmd/xqconform

# The programs are static. The base is there for the shell that runs hooks, and for its certificates.
FROM alpine:3.22
RUN adduser -D -u 10001 xq && install -d -o xq -g xq /data
COPY --from=build /out/ /usr/local/bin/
USER 10001
WORKDIR /data
ENV XQMOCK_LISTEN=0.0.0.0:4680
EXPOSE 4680
HEALTHCHECK --interval=5s --timeout=6s --start-period=5s CMD ["xqmock", "health"]
CMD ["xqmock", "serve"]
