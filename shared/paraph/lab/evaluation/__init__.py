"""Error rates on folders of labelled signatures."""
