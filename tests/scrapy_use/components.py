"""Users' pipelines and middlewares, as the source of a module that the crawl imports."""

COMPONENTS = """
import json

from itemadapter import ItemAdapter, is_item
from scrapy import Request
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.http import HtmlResponse

def is_marked(item):
    return is_item(item) and "/marked" in ItemAdapter(item)["url"]

class Record:
    def process_item(self, item):
        with open("seen.jsonl", "a") as file:
            print(json.dumps(ItemAdapter(item).asdict()), file=file)
        return item

class RecordAndDrop(Record):
    def process_item(self, item):
        if is_marked(super().process_item(item)):
            raise DropItem("marked")
        return item

class Edit:
    def process_item(self, item):
        if ItemAdapter(item)["text"] is None:
            return item
        item = ItemAdapter(item).asdict() if is_marked(item) else item
        adapter = ItemAdapter(item)
        adapter.update(title=adapter["title"].upper(), description="Added", text="replaced")
        adapter["fields"]["tags"] = ["茶", 1]
        return item

class Redact:
    def process_item(self, item):
        item.main_text = item.main_text and item.main_text.replace("hunter2", "***")
        return item

class Reshape:
    def process_item(self, item):
        return {"url": ItemAdapter(item)["url"], "title": "Mine", "text": "mine"}

class Drop:
    def process_item(self, item):
        if is_marked(item):
            raise DropItem("marked")
        return item

class DropTextless:
    def process_item(self, item):
        if ItemAdapter(item)["text"] is None:
            raise DropItem("no text")
        return item

class ReturnNone:
    def process_item(self, item):
        return None if is_marked(item) else item

class Crash:
    def process_item(self, item):
        if is_marked(item):
            raise ValueError("my own bug")
        return item

class Unstorable:
    def process_item(self, item):
        if is_marked(item):
            ItemAdapter(item)["fields"] = {"thing": object()}
        return item

class Filter:
    async def process_spider_output(self, response, result):
        async for output in result:
            if not is_marked(output):
                yield output

class CrashOnOutput:
    async def process_spider_output(self, response, result):
        async for output in result:
            if is_marked(output):
                raise ValueError("my own bug")
            yield output

class CrashOnRequest:
    def process_request(self, request):
        if "/marked" in request.url:
            with open("tries", "a") as file:
                print(request.url, file=file)
            raise ValueError("my own bug")

class CrashOnResponse:
    def process_response(self, request, response):
        if "/marked" in request.url:
            raise ValueError("my own bug")
        return response

class Ignore:
    def process_request(self, request):
        if "/marked/ignored" in request.url:
            raise IgnoreRequest("not this one")
        if "/marked/swapped" in request.url:
            return Request(request.url.replace("/marked/swapped", "/instead"), self.parse_instead)

    def parse_instead(self, response):
        yield {"instead": response.url}

    def process_response(self, request, response):
        if "/marked/late" in request.url:
            raise IgnoreRequest("not this one either")
        return response

class Helpful:
    def process_request(self, request):
        if request.url.endswith("/made-up"):
            body = '<title>Made up</title><a href="/behind">a</a>'
            return HtmlResponse(request.url, body=body, encoding="utf-8", headers={"Content-Type": "text/html"})

    def process_response(self, request, response):
        if response.status == 418:
            return request.replace(dont_filter=True)
        return response
"""
