"""The one model of a markdown document: its blocks, links and frontmatter."""
