def paths(memory, query, **options):
    return [hit.citation or hit.path for hit in memory.search(query, **options)]
