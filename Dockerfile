# The course on the simulator, for x86-64 and Arm. docs/install.md says how to use it.
FROM debian:12-slim
COPY tools/install-packages.sh /tmp/
RUN sh /tmp/install-packages.sh && rm -rf /var/lib/apt/lists/* && useradd --create-home --shell /bin/bash student
USER student
WORKDIR /course
CMD ["bash"]
