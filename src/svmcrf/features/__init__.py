"""The chain's features: attributes of items, and the blocks of weights that they index.

As in CRFsuite, an attribute is a named number that describes an item, such as `word=cat`. A feature
is an attribute together with a label or a pair of labels, and has one weight.
"""
