import gc

# By default the collector runs after every 700 new objects, so hundreds of times while a function starts,
# nearly always in vain. Much more than this would let the HTTP clients' garbage pile up.
gc.set_threshold(5000, 4, 4)
