# Practice servers for lesson 08. They listen on this machine only.
services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_HOST_AUTH_METHOD: trust
    ports:
      - "127.0.0.1:5544:5432"
  redis:
    image: redis:7
    ports:
      - "127.0.0.1:6644:6379"
