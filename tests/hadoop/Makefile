# Records what a real Hadoop does. Needs Java 17 and Maven; see README.md.

RELEASES ?= 3.3.5 3.4.0 3.4.1 3.4.2 3.4.3 3.5.0
TABLES   ?= recorded/tables
MVN      ?= mvn --batch-mode --quiet

.PHONY: tables clean
.DELETE_ON_ERROR:

tables: $(RELEASES:%=target/daemons/%)
	java src/main/java/yarnsm/Tables.java $(TABLES) target/daemons $(RELEASES)

clean:
	rm -rf target

# The classpath of one release's ResourceManager and NodeManager.
target/daemons/%: pom.xml
	$(MVN) -Dhadoop.version=$* dependency:build-classpath -Dmdep.outputFile=$@
	@touch $@
