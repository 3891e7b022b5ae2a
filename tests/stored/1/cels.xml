<?xml version="1.0" encoding="UTF-8"?>
<project xmlns:c="urn:gaffe:cels:1" xmlns:mine="urn:example:notes">
  <c:cels>
    <mine:note>passed over</mine:note>
    <c:sequence id="blink">
      <c:frame cel="drawn" for="1s"/>
      <c:frame cel="file" for="250ms" sound="beep.wav" mine:note="passed over"/>
      <c:frame cel="part" for="6f"/>
    </c:sequence>
    <c:cel id="drawn" pivot="0 4">
      <svg xmlns="http://www.w3.org/2000/svg" width="6" height="4"><rect width="6" height="4" fill="#0f0"/></svg>
    </c:cel>
  </c:cels>
  <cels xmlns="urn:gaffe:cels:1">
    <cel id="file" src="dot.ppm" pivot="0 0"/>
    <cel id="part" src="scenery.svg#box"/>
  </cels>
</project>
