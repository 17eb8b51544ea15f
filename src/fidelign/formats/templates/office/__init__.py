"""What the templates of word processors' formats share.

A paragraph is taken apart into ``pieces``. ``placing`` gives each its place in the draft, by the
tags where there are any, and otherwise by ``bearings``. ``template`` puts it together again.
"""
