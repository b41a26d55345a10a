"""Two agents of one project coordinate through memory: one reports, and the other is told."""

from tempfile import TemporaryDirectory

from wdma_core import MemoryStore

with TemporaryDirectory() as folder, MemoryStore.open(folder) as store:
    scout, buyer = (store.memory(user="ana", agent=name, project="shop") for name in ("scout", "buyer"))
    buyer.add_trigger("superseded", {"do": "alert", "value": "The scout has a new price."}, agent="scout", repeat=True)
    for price in (40, 34):
        scout.remember(f"The price of cedar is {price} euros.", source="document", origin="supplier")
    print(buyer.recall("What does cedar cost?").text)
