# Build from the repository's root: docker build -f packaging/Dockerfile -t kanban-server .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/kanban \
    && /opt/kanban/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && /opt/kanban/bin/pip uninstall --yes PySide6-Essentials shiboken6 pyqtgraph qasync

FROM python:3.11-slim
COPY --from=build /opt/kanban /opt/kanban
RUN useradd --system --uid 10001 kanban && install -d -o kanban -m 700 /data
USER kanban
ENV PATH=/opt/kanban/bin:$PATH KANBAN_HOME=/data/home KANBAN_HOST=0.0.0.0
VOLUME /data
EXPOSE 7788
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:7788/api/health')"]
CMD ["kanban", "serve", "--data", "/data"]
