# Practice servers for lesson 08. They listen on this machine only, and ask for the password in .env.
# Needs Docker Compose 2.23.1 or later, for `content` under `configs`. Check: docker compose version
services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_PASSWORD: ${COURSE_SERVER_PASSWORD:?put a password in .env, as .env.example shows}
    configs:
      - source: course_role
        target: /docker-entrypoint-initdb.d/course.sql
    ports:
      - "127.0.0.1:5544:5432"
  redis:
    image: redis:7
    command: ["redis-server", "--requirepass", "${COURSE_SERVER_PASSWORD:?}"]
    ports:
      - "127.0.0.1:6644:6379"
configs:
  course_role:
    # The lessons get a role that owns one database. Nobody signs in as the superuser from outside.
    content: |
      \getenv password POSTGRES_PASSWORD
      CREATE ROLE course LOGIN PASSWORD :'password';
      CREATE DATABASE course OWNER course;
      ALTER ROLE postgres PASSWORD NULL;
