FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN CGO_ENABLED=0 go build -trimpath -o /root/image/unavez \
      -ldflags "-s -w -X github.com/unavez/unavez/internal/cli.version=$VERSION" ./cmd/unavez \
 && mkdir -p /root/image/data /root/image/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /root/image/ /
USER 65532:65532
ENV UNAVEZ_DATA=/data UNAVEZ_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/unavez"]
CMD ["serve"]
